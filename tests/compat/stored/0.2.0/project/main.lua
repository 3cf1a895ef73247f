local function that(name, holds)
    if holds then print("ok: " .. name) end
end

function on_ready()
    that("a field can be a list", table.concat(find("Sack"):get("Bag").items, " ") == "3 7")
    that("a character takes a grip", find("Walker"):get_sync_state() ~= nil)
    that("a joint of no kind drops the prefab's", find("Loose"):joint() == nil and find("Held"):joint().kind == "ball")
end

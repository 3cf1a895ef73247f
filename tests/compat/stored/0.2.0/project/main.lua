local function that(name, holds)
    if holds then print("ok: " .. name) end
end

function on_ready()
    local lift, neck = find("Lift"):joint(), find("Neck"):joint()
    that("a slider takes a motor", lift.motor.speed == 1 and lift.motor.target == 0.5 and lift.motor.max_force == 100)
    that("a cone springs and breaks", neck.swing == 0.5 and neck.spring.damping == 1 and neck.break_force == 500)
    that("a field can be a list", table.concat(find("Sack"):get("Bag").items, " ") == "3 7")
    that("a character takes a grip", find("Walker"):get_sync_state() ~= nil)
    that("a joint of no kind drops the prefab's", find("Loose"):joint() == nil and find("Held"):joint().kind == "ball")
end

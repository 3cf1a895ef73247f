-- Its first run wrote store.db. Each later one checks every kind of value there.

local runs = store.get("runs") or 0
if runs == 0 then
    store.set("kinds", { true, false, -7, 2.5, "a\0\255", best = { name = "Zoë", [10] = math.maxinteger } })
end
local kinds = store.get("kinds")
assert(kinds[1] == true and kinds[2] == false and math.type(kinds[3]) == "integer" and kinds[3] == -7)
assert(kinds[4] == 2.5 and kinds[5] == "a\0\255" and kinds.best.name == "Zoë" and kinds.best[10] == math.maxinteger)
store.set("runs", runs + 1)
print("run " .. runs + 1)

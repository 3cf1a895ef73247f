-- Prints what could depend on the machine, a topic a line. Every build must print the same.

local function show(topic, ...)
    local parts = table.pack(...)
    for i = 1, parts.n do parts[i] = tostring(parts[i]) end
    print("= " .. topic .. ": " .. table.concat(parts, " "))
end

local function hashed(texts)
    local hash = 0
    for _, text in ipairs(texts) do
        for i = 1, #text do hash = hash * 1099511628211 ~ text:byte(i) end
    end
    return #texts .. " results, " .. hash
end

local function hex(bytes) return (bytes:gsub(".", function(byte) return ("%02x"):format(byte:byte()) end)) end

math.randomseed(19)
local numbers = { 0.0, -0.0, 0.1, 0.5, 1.5, 2.5, 1e15, 1e16, 2 ^ 53, 2 ^ 63, 1e308, 5e-324, -2e-310, 1 / 0, -1 / 0 }
while #numbers < 1500 do
    local any = string.unpack("d", string.pack("j", math.random(0)))
    if any == any then numbers[#numbers + 1] = any end
    numbers[#numbers + 1] = (math.random() - 0.5) * 10 ^ math.random(-6, 9)
end

local function for_numbers(topic, describe)
    local texts = {}
    for i, number in ipairs(numbers) do texts[i] = describe(number, numbers[#numbers + 1 - i]) end
    show(topic, hashed(texts))
end

-- The sign of a NaN is the processor's.
local function bits(number) return number ~= number and "nan" or string.pack("d", number) end

for_numbers("tostring", tostring)
for format in ("%g %.17g %#.3g %e %+.0e %f %.0f %.40f %12.2f %a %.3A %q"):gmatch "%S+" do
    for_numbers(format, function(number) return format:format(number) end)
end
for _, format in ipairs { "%.17g", "%.5e", "%.25e", "%a" } do
    for_numbers("tonumber of " .. format, function(number) return bits(tonumber(format:format(number)) or 7) end)
end
for _, name in ipairs { "sin", "cos", "tan", "asin", "acos", "exp", "log", "sqrt", "floor", "ceil", "modf", "frexp" } do
    for_numbers("math." .. name, function(number) return bits(math[name](number)) end)
end
for_numbers("operators", function(a, b)
    return bits(a ^ b) .. bits(a % b) .. bits(a // b) .. bits(math.atan(a, b)) .. bits(math.fmod(a, b))
end)
for_numbers("to integers", function(number) return tostring(math.tointeger(number)) .. string.pack("f", number) end)
show("integers", math.maxinteger + 1, 1 << 40, -1 >> 1, math.mininteger // -1, ("%x %5d"):format(-1, 1 << 50))
show("long numerals", tonumber("0." .. ("3"):rep(150)), tonumber("9007199254740993.0"), tonumber("0x.1p-1070"))

show("packed", hex(string.pack("lLTs!j", -1 << 40, 1 << 40, 1 << 41, "a", 1)), string.packsize("!bXdblT"))
show("a packed length past 32 bits", pcall(string.unpack, "s", string.pack("j", (1 << 32) + 1) .. "abc"))
for _, far in ipairs { 1 << 31, 1 << 32, (1 << 32) + 1, -(1 << 32) - 1, math.maxinteger, math.mininteger } do
    show("sub at " .. far, ("abc"):sub(far), ("abc"):sub(1, far), ("abc"):byte(far))
    show("find at " .. far, ("abc"):find("a", far), ("abc"):match(".", far), (("abc"):gmatch(".", far)()))
    show("unpack at " .. far, pcall(string.unpack, "b", "abc", far))
    show("rep of " .. far, pcall(string.rep, "ab", far))
    show("utf8 at " .. far, pcall(utf8.len, "abc", far))
    show("utf8 to " .. far, pcall(utf8.len, "abc", 1, far))
    show("lists at " .. far, ({ 1, [far] = 2 })[far], pcall(table.unpack, {}, 1, far))
end

local keyed, names = {}, {}
for _, key in ipairs { 3, -1, 2.5, 1 << 40, "b", "a", "\255", true, false } do keyed[key] = tostring(key) end
for name, value in pairs(_G) do
    if type(value) == "function" then keyed[value] = name end
end
for name, value in pairs(string) do keyed[value] = name end
for i = 1, 20 do keyed[i % 2 == 0 and {} or coroutine.create(print)] = "object " .. i end
keyed[ipairs {}], keyed[utf8.codes ""], keyed[utf8.codes("", true)] = "ipairs step", "strict step", "lax step"
for _, name in pairs(keyed) do names[#names + 1] = name end
show("pairs", table.concat(names, ","))

-- Each of these nests calls in C until Lua stops it.
local nestings = {
    function(again) return assert(pcall(again)) end,
    function(again) return (("a"):gsub(".", again)) end,
    function(again) return table.sort({ 1, 2 }, again) end,
    function(again) return coroutine.wrap(again)() end,
    function(again) return ("%s"):format(setmetatable({}, { __tostring = again })) end,
    function(again) return print(setmetatable({}, { __tostring = again })) end,
    function(again) return table.concat(setmetatable({}, { __index = again }), "", 1, 1) end,
    function(again) return assert(load(again)) end,
    function(again) return 1 + again() end,
}
for i, nest in ipairs(nestings) do
    local depth = 0
    local function again()
        depth = depth + 1
        return nest(again)
    end
    local _, why = pcall(again)
    show("nesting " .. i, depth, why:match("C? ?stack overflow"))
end
show("a deep expression", load("return " .. ("("):rep(1000) .. "1" .. (")"):rep(1000), "=deep"))
show("a deep pattern", pcall(string.find, ("a"):rep(300), ("a?"):rep(300)))

local caught = 0
for i = 1, 20000 do caught = caught + select(2, pcall(string.gsub, "a", ".", function() error(i) end)) end
show("caught", caught)
show("errors", select(2, pcall(function() return {} .. nil end)), select(2, pcall(math.floor, "x")))
show("end")

-- Run luacheck from this folder. A script's names come from the definitions file, so they are listed once.
local definitions = "adapters/lua/retick.d.lua"

std = "lua54"
max_line_length = 120
exclude_files = { "build", ".deps", "**/node_modules" }
not_globals = { "io", "os", "debug", "package", "dofile", "loadfile", "warn" }

globals = {}
read_globals = {}
for line in io.lines(definitions) do
    globals[#globals + 1] = line:match("^(on_[%w_]+) = nil")
    read_globals[#read_globals + 1] = line:match("^function ([%w_.]+)%(")
end

-- It defines those names, with bodies that use nothing.
files[definitions] = { ignore = { "12.", "21.", "241" } }

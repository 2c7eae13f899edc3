-- Settings for luacheck. Scripts that the tlua program runs have the global `tl`.
std = "lua54"
max_line_length = 100
exclude_files = {"build*/"}

files["spec"] = {std = "+busted"}
files["cmake"] = {read_globals = {"tl"}}
files["bench"] = {read_globals = {"tl"}}
files["examples"] = {read_globals = {"tl"}}

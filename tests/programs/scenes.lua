-- scenes.lua SCENE...: burns CPU time in known places.
-- Each call of burn() first prints its callers as JSON, as Lua's own debug library has them.
io.stdout:setvbuf("line")
local scenes = {}

local function spin()
  local sum = 0
  for i = 1, 20000 do sum = (sum * 31 + math.sin(i)) % 65536 end
  return sum
end

local function name_of(call)
  if call.what == "main" then return "main chunk" end
  local is_named = call.name and call.namewhat ~= "metamethod" and not call.name:match("^%(")
  return is_named and call.name or call.source:match("[^/@]*$") .. ":" .. call.linedefined
end

local function add_callers(callers, thread, level)
  while debug.getinfo(thread, level) do
    local call = debug.getinfo(thread, level)
    if call.what ~= "C" then
      local text = ('["%s", "%s", %d]'):format(name_of(call), call.source:sub(2), call.currentline)
      table.insert(callers, 1, text)
    end
    level = level + 1
  end
end

local resumer

function burn(seconds)
  local callers = {}
  add_callers(callers, coroutine.running(), 3)
  if resumer then add_callers(callers, resumer, 0) end
  table.insert(callers, 1, ('["main chunk", "%s", %d]'):format(arg[0], LAST_LINE))
  print("[" .. table.concat(callers, ", ") .. "]")
  local stop = os.clock() + (seconds or 0.06)
  while os.clock() < stop do spin() end
end

local function callback()
  burn()
end

local Cart = {}

function Cart.total()
  string.gsub("a", "a", function()
    callback()
  end)
end

function Cart:varies(...)
  burn()
end

local function calls()
  Cart.total()
  Cart:varies(1, 2, 3)
  pcall(function()
    burn()
  end)
  local _ = setmetatable({}, { __index = function() burn() end }).missing
  local made = loadstring("\n\nburn()", "@made.lua")
  made()
end

local function recurse(depth, through_c)
  if depth == 0 then
    burn(0.1)
  elseif through_c then
    string.gsub("a", "a", function() recurse(depth - 1, true) end)
  else
    recurse(depth - 1, false)
  end
end

local function first(number)
  return number % 7 * number
end

local function second(number)
  return first(number) + 1
end

local function churn()
  local stop, text = os.clock() + 0.5, ("a"):rep(1000)
  while os.clock() < stop do
    text:gsub("a", function() second(3) end)
  end
end

local function forever()
  while true do Cart.total() end
end

local function waits()
  print("waiting")
  local ffi = require("ffi")
  ffi.cdef("int pause(void);")
  ffi.C.pause()
end

function scenes.calls() calls() end
function scenes.churn() churn() end
function scenes.forever() forever() end
function scenes.waits() waits() end

function scenes.deep()
  recurse(900, false)
  recurse(40, true)
end

function scenes.fibers()
  local inner = coroutine.wrap(function()
    coroutine.yield()
    callback()
  end)
  inner()
  resumer = coroutine.running()
  inner()
end

-- The debug library can look into any coroutine but the first.
local function run()
  for _, scene in ipairs(arg) do scenes[scene]() end
end

LAST_LINE = debug.getinfo(1).currentline + 1
coroutine.wrap(run)()

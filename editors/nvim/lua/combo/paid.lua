--- The commands that call real models.
local program = require("combo.program")
local runs = require("combo.runs")
local server = require("combo.server")
local window = require("combo.window")

local M = {}

---@type table<string, boolean> what is being paid for now, so that a repeated command pays once
local busy = {}
local tries = 0

--- Saves the flow and claims some work. It returns what ends the claim, or nothing when the work must not start.
---@param work string
---@param flow integer
---@param root string
---@return fun()?
local function begin(work, flow, root)
  if busy[work] then
    server.warn(work .. " is already under way")
    return nil
  end
  if not program.prepare(flow, root) then
    return nil
  end
  busy[work] = true
  return function()
    busy[work] = nil
  end
end

--- Runs the current buffer's flow in a terminal.
---@param input string
---@param modifiers? table
function M.run(input, modifiers)
  local flow = vim.api.nvim_get_current_buf()
  local path = vim.api.nvim_buf_get_name(flow)
  -- As in a shell, the project is the one that Neovim works in.
  local root = vim.fs.root(vim.fn.getcwd(), { { ".pi", ".git" } }) or vim.fn.getcwd()
  local finish = begin("A run of " .. path, flow, root)
  if finish then
    program.in_terminal(root, program.words("run", { "--", path, input }), modifiers, finish)
  end
end

--- Reruns the last run of the current buffer's flow in a terminal.
---@param flags string[]
---@param modifiers? table
function M.rerun(flags, modifiers)
  local flow = vim.api.nvim_get_current_buf()
  ---@param run combo.Run
  server.ask(flow, "combo.lastRun", {}, function(run)
    local finish = begin("A run of " .. vim.api.nvim_buf_get_name(flow), flow, run.root)
    if finish then
      program.in_terminal(run.root, program.words("rerun", { run.dir }, flags), modifiers, finish)
    end
  end)
end

--- Shows what `combo rerun --only` printed, with each answer in a window of its own.
---@param visit string
---@param result vim.SystemCompleted
local function show_tried(visit, result)
  local parsed, tried = pcall(vim.json.decode, result.stdout)
  if not parsed or not tried.tries then
    server.warn(vim.trim(result.stderr))
    return
  end
  tries = tries + 1
  local sides = { { name = ("try/%d/%s, before"):format(tries, visit), text = tried.before.text } }
  for i, answer in ipairs(tried.tries) do
    table.insert(sides, { name = ("try/%d/%s, try %d"):format(tries, visit, i), text = answer.text })
  end
  window.compare(sides)
end

--- Runs one visit again with today's prompt, and shows the old answer beside the new.
---@param flags string[]
---@param node? string the one at the cursor, when it is absent
function M.try(flags, node)
  ---@param visit combo.Visit
  local function fits(visit)
    return visit.triable
  end
  runs.choose(node, "a prompt to try", fits, function(visit, run, flow)
    local finish = begin("A try of " .. visit.path, flow, run.root)
    if not finish then
      return
    end
    vim.notify("Trying " .. visit.path .. "…")
    program.capture(run.root, program.words("rerun", { run.dir, "--only=" .. visit.path, "--format=json" }, flags), function(result)
      finish()
      show_tried(visit.path, result)
    end)
  end)
end

return M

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

--- Joins lists of words.
---@param ... string[]
---@return string[]
local function words(...)
  return vim.iter({ ... }):flatten():totable()
end

--- Returns those of the user's flags that a rerun does not take from its old run. Any other, such as a model, would make it pay again.
---@param except? string
---@return string[]
local function permissions(except)
  return vim.tbl_filter(function(flag)
    return flag ~= except and vim.list_contains({ "--trust-project", "--allow-pi-edits", "--no-sandbox" }, flag)
  end, vim.g.combo_run_arguments or {})
end

--- Runs the flow that the current buffer is, or is about, in a terminal.
---@param input string
---@param modifiers? table
function M.run(input, modifiers)
  local buffer = vim.api.nvim_get_current_buf()
  ---@param flow { uri: string, root: string }?
  server.ask(buffer, "combo.preview", {}, function(flow)
    if not flow then
      server.warn("This file is not a flow")
      return
    end
    local path = vim.uri_to_fname(flow.uri)
    local finish = begin("A run of " .. path, buffer, flow.root)
    if finish then
      local command = words({ "combo", "run" }, vim.g.combo_run_arguments or {}, { "--", path, input })
      program.in_terminal(flow.root, command, modifiers, finish)
    end
  end)
end

--- Asks whether to go on, once `combo rerun --plan` has ended.
---@param plan vim.SystemCompleted
---@param done fun(agreed: boolean)
local function confirm(plan, done)
  if plan.code ~= 0 then
    server.warn(vim.trim(plan.stderr))
    done(false)
    return
  end
  vim.ui.select({ "Rerun" }, { prompt = plan.stdout .. "What runs calls real models:" }, function(choice)
    done(choice ~= nil)
  end)
end

--- Reruns the last run of the current buffer's flow in a terminal. That takes the run's changes back, so its plan is confirmed first.
---@param flags string[]
---@param modifiers? table
function M.rerun(flags, modifiers)
  local buffer = vim.api.nvim_get_current_buf()
  ---@param run combo.Run
  server.ask(buffer, "combo.lastRun", {}, function(run)
    local finish = begin("A run of " .. vim.uri_to_fname(run.flow or vim.uri_from_bufnr(buffer)), buffer, run.root)
    if not finish then
      return
    end
    local command = words({ "combo", "rerun", run.dir }, permissions(), flags)
    program.capture(run.root, words(command, { "--plan" }), function(plan)
      confirm(plan, function(agreed)
        if agreed then
          program.in_terminal(run.root, command, modifiers, finish)
        else
          finish()
        end
      end)
    end)
  end)
end

--- Shows what `combo rerun --only` has written to a file, with each answer in a window of its own, and deletes the file.
---@param visit string
---@param path string
---@return boolean shown
---@return string? refusal
local function show_tried(visit, path)
  local parsed, tried = pcall(function()
    return vim.json.decode(table.concat(vim.fn.readfile(path)))
  end)
  if not parsed or not tried.tries then
    return false, parsed and (tried.refused or tried.faults and tried.faults[1].message) or nil
  end
  tries = tries + 1
  local sides = { { name = ("try/%d/%s, before"):format(tries, visit), text = tried.before.text } }
  for i, answer in ipairs(tried.tries) do
    table.insert(sides, { name = ("try/%d/%s, try %d"):format(tries, visit, i), text = answer.text })
  end
  window.compare(sides)
  vim.fn.delete(path)
  vim.fn.delete(path .. ".pid")
  return true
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
    local path = vim.fs.joinpath(vim.fn.stdpath("state"), "combo", vim.fn.sha256(run.dir .. " " .. visit.path) .. ".json")
    if program.is_writing(path) then
      server.warn("A try of " .. visit.path .. " is already under way. Ask again for its answer")
      finish()
      return
    end
    if show_tried(visit.path, path) then
      vim.notify("This try ended after Neovim was left. Ask again for a new one")
      finish()
      return
    end
    vim.notify("Trying " .. visit.path .. "…")
    -- A try refuses to run commands with no sandbox.
    local allowed = permissions(visit.writes and "--no-sandbox" or nil)
    local command = words({ "combo", "rerun", run.dir, "--only=" .. visit.path, "--format=json" }, allowed, flags)
    program.detach(run.root, command, path, function(stderr)
      finish()
      local shown, refusal = show_tried(visit.path, path)
      if not shown then
        server.warn(refusal or stderr)
      end
    end)
  end)
end

return M

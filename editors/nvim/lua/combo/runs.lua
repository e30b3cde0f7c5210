--- Reading a flow's last real run.
local program = require("combo.program")
local server = require("combo.server")
local window = require("combo.window")

local M = {}

---@class combo.Visit
---@field path string
---@field state string
---@field summary string
---@field parts string[]
---@field writes boolean
---@field triable boolean

---@class combo.Run
---@field dir string
---@field root string
---@field flow? string the URI of the flow that it was launched on, unless that is a shipped one
---@field title string
---@field text string
---@field live boolean
---@field node? string
---@field visits combo.Visit[] those of the node that was asked about

---@type { flow: integer, shown: integer }? the buffer whose run is followed, and the one that shows it
local followed

--- Shows the last run of the current buffer's flow, and keeps that up to date while it is in a window.
---@param modifiers? table
function M.follow(modifiers)
  local flow = vim.api.nvim_get_current_buf()
  server.ask(flow, "combo.lastRun", { dropDryRun = true }, function(run)
    followed = { flow = flow, shown = window.show("run", run.title .. "\n" .. run.text, { modifiers = modifiers }) }
  end)
end

--- Takes the server's word that a run may have changed.
function M.changed()
  if followed and vim.api.nvim_buf_is_loaded(followed.flow) and #vim.fn.win_findbuf(followed.shown) > 0 then
    server.ask(followed.flow, "combo.lastRun", {}, function(run)
      window.fill("run", run.title .. "\n" .. run.text)
    end)
  end
end

--- Finds a visit of a node, and asks which when several fit. With no node it is the one at the cursor.
---@param node? string
---@param what string what the visit must have, for a message
---@param fits fun(visit: combo.Visit): boolean
---@param done fun(visit: combo.Visit, run: combo.Run, flow: integer)
function M.choose(node, what, fits, done)
  local flow = vim.api.nvim_get_current_buf()
  ---@param run combo.Run
  server.ask(flow, "combo.lastRun", { node = node, line = vim.fn.line(".") - 1 }, function(run)
    local visits = vim.tbl_filter(fits, run.visits)
    if not run.node then
      server.warn("Put the cursor on a node, or in its section")
    elseif #visits == 0 then
      server.warn(("%s has no visit with %s in the last run%s"):format(run.node, what, run.live and ", which is still live" or ""))
    elseif #visits == 1 then
      done(visits[1], run, flow)
    else
      vim.ui.select(visits, {
        prompt = "Which visit?",
        ---@param visit combo.Visit
        format_item = function(visit)
          return ("%s  %s  %s"):format(visit.path, visit.state, visit.summary)
        end,
      }, function(visit)
        if visit then
          done(visit, run, flow)
        end
      end)
    end
  end)
end

---@param run combo.Run
---@param visit combo.Visit
---@param modifiers? table
local function open_diff(run, visit, modifiers)
  program.capture(run.root, { "combo", "diff", run.dir, "--visit=" .. visit.path }, function(result)
    if result.code ~= 0 then
      server.warn(vim.trim(result.stderr))
    elseif result.stdout == "" then
      vim.notify(visit.path .. " changed no file")
    else
      window.show("result", result.stdout, { modifiers = modifiers, filetype = "diff" })
    end
  end)
end

--- Shows a part of a visit. With none named it is the transcript, or the answer of a node that has no transcript.
---@param part? "prompt"|"transcript"|"answer"|"diff"
---@param node? string
---@param modifiers? table
function M.open(part, node, modifiers)
  ---@param visit combo.Visit
  local function fits(visit)
    if part == "diff" then
      return visit.writes
    end
    return vim.list_contains(visit.parts, part or visit.parts[1])
  end
  M.choose(node, part and "any " .. part or "anything to read", fits, function(visit, run, flow)
    if part == "diff" then
      open_diff(run, visit, modifiers)
      return
    end
    local usual = vim.list_contains(visit.parts, "transcript") and "transcript" or "answer"
    server.ask(flow, "combo.visit", { visit = visit.path, part = part or usual }, function(result)
      window.show("result", result.text, { modifiers = modifiers, wrap = true })
    end)
  end)
end

return M

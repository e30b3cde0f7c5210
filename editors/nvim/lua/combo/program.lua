--- Starts the `combo` program. No shell reads its arguments.
local server = require("combo.server")
local window = require("combo.window")

local M = {}

--- Reports whether combo may be started in a project. Neovim asks once, and `:trust` keeps the answer.
---@param root string
---@return boolean
local function may_start(root)
  if vim.fn.executable("combo") == 0 then
    server.warn("combo is not on the PATH")
    return false
  end
  if not vim.secure.read(root) then
    server.warn("Running combo needs a trusted project: :trust " .. vim.fn.fnameescape(root))
    return false
  end
  return true
end

--- Saves a flow, and reports whether a run would now be of what the person sees.
---@param buffer integer
---@param root string
---@return boolean
function M.prepare(buffer, root)
  if not may_start(root) then
    return false
  end
  vim.api.nvim_buf_call(buffer, function()
    vim.cmd("silent update")
  end)
  for _, unsaved in ipairs(vim.fn.getbufinfo({ bufmodified = 1 })) do
    local name = vim.fs.normalize(unsaved.name)
    local is_shared = vim.startswith(name, vim.fs.joinpath(vim.fs.normalize(root), ".pi/")) or name:find("/.pi/agent/", 1, true)
    if unsaved.bufnr == buffer or is_shared then
      server.warn("Save " .. vim.fn.fnamemodify(unsaved.name, ":.") .. " first, since the run reads it from the disk")
      return false
    end
  end
  return true
end

--- Runs combo in a terminal, where it draws the live view and asks its questions.
---@param root string
---@param words string[]
---@param modifiers? table
---@param done fun()
function M.in_terminal(root, words, modifiers, done)
  window.split(vim.api.nvim_create_buf(true, false), modifiers, true)
  vim.fn.jobstart(words, { cwd = root, term = true, on_exit = done })
  -- A terminal follows its output, and so shows a question, only while the cursor is on its last line.
  vim.cmd("normal! G")
  vim.cmd.wincmd("p")
end

--- Runs combo out of sight.
---@param root string
---@param words string[]
---@param done fun(result: vim.SystemCompleted)
function M.capture(root, words, done)
  if may_start(root) then
    vim.system(words, { cwd = root }, vim.schedule_wrap(done))
  end
end

--- Runs combo out of sight, with its stdout in a file. It goes on when Neovim is left.
---@param root string
---@param words string[]
---@param path string
---@param done fun(stderr: string)
function M.detach(root, words, path, done)
  vim.fn.mkdir(vim.fs.dirname(path), "p", "0700")
  local private = tonumber("600", 8)
  local stdout = assert(vim.uv.fs_open(path, "w", private))
  -- A pipe would break when Neovim is left, and the next line written to it would end combo.
  local log = vim.fn.tempname()
  local stderr = assert(vim.uv.fs_open(log, "w", private))
  local options = { args = vim.list_slice(words, 2), cwd = root, stdio = { nil, stdout, stderr }, detached = true }
  local process, pid
  process, pid = assert(vim.uv.spawn(
    words[1],
    options,
    vim.schedule_wrap(function()
      process:close()
      vim.fn.delete(path .. ".pid")
      done(table.concat(vim.fn.readfile(log), "\n"))
    end)
  ))
  vim.fn.writefile({ tostring(pid) }, path .. ".pid")
  vim.uv.fs_close(stdout)
  vim.uv.fs_close(stderr)
end

--- Reports whether what `detach` started, in any Neovim, has yet to write to its file.
---@param path string
---@return boolean
function M.is_writing(path)
  local noted = vim.uv.fs_stat(path .. ".pid")
  -- After the machine has started again, the number is another program's.
  if not noted or noted.mtime.sec < os.time() - vim.uv.uptime() or vim.fn.getfsize(path) > 0 then
    return false
  end
  local pid = tonumber(vim.fn.readfile(path .. ".pid")[1])
  return pid ~= nil and vim.uv.kill(pid, 0) == 0
end

return M

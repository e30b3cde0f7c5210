--- Read-only buffers named combo://…, and the windows that show them.
local M = {}

--- Puts a text in the buffer of that name, which is made if need be.
---@param name string
---@param text string
---@param filetype? string
---@return integer buffer
function M.fill(name, text, filetype)
  local buffer = vim.fn.bufadd("combo://" .. name)
  if not vim.api.nvim_buf_is_loaded(buffer) then
    vim.bo[buffer].buftype = "nofile"
    vim.bo[buffer].swapfile = false
    vim.bo[buffer].modeline = false
    vim.fn.bufload(buffer)
    vim.keymap.set("n", "q", "<C-w>q", { buffer = buffer, desc = "Close the result" })
  end
  vim.bo[buffer].filetype = filetype or ""
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(text, "\n", { trimempty = true }))
  vim.bo[buffer].modifiable = false
  return buffer
end

--- Opens a split. The cursor stays in the flow unless `enter` is set, so that the next command is about it too.
---@param buffer integer
---@param modifiers? table such as the `vertical` of `:vertical ComboPlan`
---@param enter? boolean
---@return integer window
function M.split(buffer, modifiers, enter)
  return vim.api.nvim_open_win(buffer, enter or false, { split = modifiers and modifiers.vertical and "right" or "below" })
end

--- Shows a text in the one window of that name.
---@param name string
---@param text string
---@param options { modifiers?: table, filetype?: string, wrap?: boolean }
---@return integer buffer
function M.show(name, text, options)
  local buffer = M.fill(name, text, options.filetype)
  local window = vim.fn.bufwinid(buffer)
  if window == -1 then
    window = M.split(buffer, options.modifiers)
  end
  vim.wo[window][0].wrap = options.wrap or false
  return buffer
end

--- Shows texts side by side in a new tab, as a diff. They stay in the buffer list once it is closed.
---@param sides { name: string, text: string }[]
function M.compare(sides)
  for i, side in ipairs(sides) do
    local buffer = M.fill(side.name, side.text)
    vim.bo[buffer].buflisted = true
    vim.cmd((i == 1 and "tab sbuffer " or "vertical rightbelow sbuffer ") .. buffer)
    -- Neovim compares at most eight buffers.
    if i <= 8 then
      vim.cmd.diffthis()
    end
    vim.wo[0][0].wrap = true
    vim.wo[0][0].foldenable = false
  end
end

return M

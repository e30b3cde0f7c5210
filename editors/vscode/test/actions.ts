// What a person does in the workbench, and what they look at.
import { join } from "node:path";
import type { FrameLocator, Locator, Page } from "playwright-core";

/** The list closes when anything takes the focus, as the editor does a moment after a click in the preview. It is then opened again. */
async function pick(page: Page, query: string, row: string, tries = 4): Promise<void> {
  const patience = { timeout: 10_000 };
  await page.locator(".command-center-center").first().click();
  try {
    await page.locator(".quick-input-box input").fill(query, patience);
    await page.locator(".quick-input-list .monaco-list-row", { hasText: row }).first().click(patience);
  } catch (error) {
    if (tries === 1) throw error;
    await page.keyboard.press("Escape");
    await pick(page, query, row, tries - 1);
  }
}

export async function command(page: Page, title: string): Promise<void> {
  await pick(page, `>${title}`, title);
}

export async function openFile(page: Page, name: string): Promise<void> {
  await pick(page, name, name);
  await page.locator(".tab.active", { hasText: name }).waitFor();
}

export async function goTo(page: Page, line: number, column: number): Promise<void> {
  await pick(page, `:${line}:${column}`, `line ${line}`);
  await statusBar(page, `Ln ${line}, Col ${column}`).waitFor();
}

export async function setTheme(page: Page, name: string): Promise<void> {
  await command(page, "Preferences: Color Theme");
  await page.getByPlaceholder("Select Color Theme").fill(name);
  await page.locator(".quick-input-list .monaco-list-row", { hasText: name }).first().click();
}

export function statusBar(page: Page, text: string): Locator {
  return page.locator(".statusbar-item", { hasText: text });
}

export function editorLine(page: Page, text: string): Locator {
  return page.locator(".editor-instance .view-line", { hasText: text }).first();
}

export function problems(page: Page, count: number): Locator {
  return page.locator(`[id="status.problems"][aria-label*="${count === 0 ? "No Problems" : `Errors: ${count}`}"]`);
}

export function preview(page: Page): FrameLocator {
  return page.frameLocator("iframe.webview").frameLocator("#active-frame");
}

export async function screenshot(page: Page, name: string): Promise<void> {
  await page.mouse.move(0, 0);
  await page.screenshot({ path: join(import.meta.dirname, "../screenshots", `${name}.png`) });
}

/** Waits for an error that the step expects, and closes it. */
export async function dismissError(page: Page, text: string): Promise<void> {
  const error = page.locator(".notification-list-item:has(.codicon-error)", { hasText: text });
  await error.hover();
  await error.getByLabel("Clear Notification").click();
  await error.waitFor({ state: "detached" });
}

export function lens(page: Page, title: string): Locator {
  return page.locator(".codelens-decoration a", { hasText: title });
}

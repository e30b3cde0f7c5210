// The Testing view. The steps add their own files to the project, and take them away again.
// They need a trusted workspace, since VS Code runs no extension's tests in any other.
import assert from "node:assert/strict";
import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Locator, Page } from "playwright-core";
import { command, editorLine, goTo, openFile, preview, screenshot } from "./actions.ts";
import type { Step } from "./sitting.ts";
import { write, type Workbench } from "./workbench.ts";

export const testingSteps: Step[] = [
  listTests,
  wholeWord,
  runAllTests,
  missAtItsLine,
  brokenRule,
  coverage,
  outdatedAndErrored,
  followFiles,
];

const gate = `---
name: gate
description: Sort, then act
input: string
nodes:
  - { id: sort, agent: scout, reads: [input], output: { kind: bug | question, files: [string] } }
  - id: act
    choice:
      - when: sort.output.kind == "bug"
        do:
          - { id: patch, flow: patch, input: input }
    default:
      - { id: say, agent: scout, reads: [input] }
---
## sort
Sort it.
## say
Say it.
`;

const patch = `---
name: patch
description: Patch it
input: string
nodes:
  - { id: code, agent: coder, reads: [input] }
---
## code
Patch it.
`;

const rule = "$(zap) [a](command:x) has 100% of its files";
const gateTests = `tests:
  - { name: passes, answers: { sort: { kind: bug, files: [] } }, fill: true, expect: { ok: true } }
  - name: misses
    answers: { sort: { kind: bug, files: [] } }
    fill: true
    expect:
      visits: { act/patch: 2 }
rules:
  - name: "${rule}"
    at: act/patch
    holds: size(sort.output.files) > 0
`;

function row(page: Page, text: string): Locator {
  return page.locator(".test-explorer-tree .monaco-list-row", { hasText: text });
}

function verdict(page: Page, text: string, state: "passed" | "failed" | "error"): Locator {
  return row(page, text).locator(`.codicon-testing-${state}-icon`);
}

async function listTests({ page, project }: Workbench): Promise<void> {
  await page.locator(".activitybar").getByRole("tab", { name: "Testing" }).click();
  await row(page, "triage.test.yaml").waitFor();
  write(join(project, "more/flows/gate.md"), gate);
  write(join(project, "more/flows/patch.md"), patch);
  write(join(project, "more/flows/gate.test.yaml"), gateTests);
  write(join(project, "more/other-tool.test.yaml"), gateTests);
  await row(page, "gate.test.yaml").locator(".monaco-tl-twistie").click();
  await row(page, "has 100% of its files").waitFor();
  assert.equal(await page.locator(".test-explorer-tree .codicon-zap").count(), 0);
  assert.equal(await row(page, "other-tool").count(), 0);
}

/** The list closes once a word is whole, so that Enter starts a line. */
async function wholeWord({ page }: Workbench): Promise<void> {
  await openFile(page, "gate.test.yaml");
  await goTo(page, 4, 33);
  await page.keyboard.press("Control+Backspace");
  await page.keyboard.type("b");
  await page.locator(".suggest-widget.visible", { hasText: "bug" }).waitFor();
  await page.keyboard.type("ug", { delay: 100 });
  await page.locator(".suggest-widget.visible").waitFor({ state: "detached" });
  await command(page, "File: Revert File");
}

async function runAllTests({ page }: Workbench): Promise<void> {
  await page.locator(".sidebar .title-actions").getByLabel("Run Tests", { exact: true }).click();
  await verdict(page, "triage.test.yaml", "passed").waitFor();
  await verdict(page, "passes", "passed").waitFor();
  await verdict(page, "misses", "failed").waitFor();
  await verdict(page, "of its files", "failed").waitFor();
}

async function missAtItsLine({ page }: Workbench): Promise<void> {
  await openFile(page, "gate.test.yaml");
  await page.locator(".testing-run-glyph").nth(3).waitFor();
  await page.locator(".testing-run-glyph").first().click();
  await inline(page, "1 visit != 2 visits").click();
  const diff = page.locator(".zone-widget .monaco-diff-editor");
  await diff.locator(".original .view-line", { hasText: "2 visits" }).waitFor();
  await diff.locator(".modified .view-line", { hasText: "1 visit" }).waitFor();
  await screenshot(page, "test-miss");
  await page.keyboard.press("Escape");
}

function inline(page: Page, text: string): Locator {
  return page.locator(".test-error-content-widget", { hasText: text });
}

async function brokenRule({ page }: Workbench): Promise<void> {
  await inline(page, "can start when").click();
  const link = page.locator(".zone-widget a", { hasText: "Show as a dry run" });
  await link.waitFor();
  await screenshot(page, "test-rule");
  await link.click();
  await editorLine(page, "sort: { kind: bug, files: [] }").waitFor();
  await preview(page).getByText(`Rule: ${rule}`).waitFor();
  await preview(page).locator('[data-path="act/patch/code"][data-state="ok"]').waitFor();
  await screenshot(page, "test-breach");
  await command(page, "View: Close All Editors");
}

async function coverage({ page }: Workbench): Promise<void> {
  await row(page, "gate.test.yaml").hover();
  await row(page, "gate.test.yaml").getByLabel("Run Test with Coverage").click();
  // 3 of 4 nodes, and 1 of 2 cases.
  await page.locator(".test-coverage-list-item", { hasText: /gate\.md.*66\.67%/ }).waitFor();
  await page.locator(".test-coverage-list-item", { hasText: /patch\.md.*100/ }).waitFor();
  await openFile(page, "gate.md");
  await page.locator(".coverage-deco-gutter.coverage-deco-miss").first().waitFor();
  await page.locator(".coverage-deco-gutter.coverage-deco-hit").first().waitFor();
  await screenshot(page, "test-coverage");
  await command(page, "Clear Coverage");
}

async function outdatedAndErrored({ page }: Workbench): Promise<void> {
  await openFile(page, "patch.md");
  await goTo(page, 6, 29);
  await page.keyboard.type("x");
  await row(page, "passes").locator(".retired").waitFor();
  assert.equal(await row(page, "triage.test.yaml").locator(".retired").count(), 0);
  await row(page, "passes").hover();
  await row(page, "passes").getByLabel("Run Test", { exact: true }).click();
  await verdict(page, "passes", "error").waitFor();
  await page.locator(".test-output-peek-tree", { hasText: "patch" }).waitFor();
  await screenshot(page, "test-errored");
}

async function followFiles({ page, project }: Workbench): Promise<void> {
  await openFile(page, "gate.test.yaml");
  await goTo(page, 3, 17);
  await page.keyboard.type(" again");
  await row(page, "misses again").waitFor();
  await command(page, "File: Revert File");
  await row(page, "misses again").waitFor({ state: "detached" });
  await command(page, "View: Close All Editors");
  renameSync(join(project, "more"), join(project, "moved"));
  await row(page, "moved/flows").waitFor();
  assert.equal(await row(page, "gate.test.yaml").count(), 1);
  rmSync(join(project, "moved"), { recursive: true });
  await row(page, "gate.test.yaml").waitFor({ state: "detached" });
  await page.locator(".panel").getByLabel("Hide Panel").click();
  await page.locator(".activitybar").getByRole("tab", { name: "Explorer" }).click();
}

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { command, dismissError, editorLine, goTo, lens, openFile, preview, problems, screenshot, setTheme, statusBar } from "./actions.ts";
import { fileSteps } from "./files.ts";
import { realRuns } from "./runs.ts";
import { sitting } from "./sitting.ts";
import { testingSteps } from "./testing.ts";
import { write, type Workbench } from "./workbench.ts";

const markup = "<img src=x onerror=alert(1)>";
const triage = (project: string): string => readFileSync(join(project, ".pi/flows/triage.md"), "utf8");

await test("in a trusted workspace", async (t) => {
  const real = await realRuns(t);
  await sitting(t, { trusted: true, prepare: [addAwkwardFlow, real.prepare] }, [
    ...fileSteps,
    ...testingSteps,
    diagnostic,
    completion,
    rename,
    livePreview,
    halfWritten,
    dryRun,
    testInPreview,
    lightTheme,
    textStaysText,
    refusedInput,
    ...real.steps,
    offline,
  ]);
});

await test("in an untrusted workspace", (t) =>
  sitting(t, { trusted: false, prepare: [chooseBinary, addCaller] }, [diagnostic, packagedServer, restart, intoCallee, noRerun]));

async function diagnostic({ page }: Workbench): Promise<void> {
  await openFile(page, "triage.md");
  await statusBar(page, "Combo Flow").waitFor();
  await goTo(page, 12, 39);
  await page.keyboard.type("s");
  await problems(page, 1).waitFor();
  await command(page, "Show or Focus Hover");
  await page.locator(".monaco-hover", { hasText: "condition-enum-value" }).waitFor();
  await screenshot(page, "diagnostic");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Backspace");
  await problems(page, 0).waitFor();
}

async function completion({ page }: Workbench): Promise<void> {
  await goTo(page, 27, 28);
  await page.keyboard.type(".output.fi", { delay: 50 });
  // The type shows that the server made the suggestion, and not the editor from the file's words.
  await page.locator(".suggest-widget .monaco-list-row.focused", { hasText: /files.*\[string\]/ }).waitFor();
  await screenshot(page, "completion");
  await page.keyboard.press("Enter");
  await editorLine(page, "reads: [input, sort.output.files]").waitFor();

  // After a whole word, Enter starts a line.
  await goTo(page, 4, 14);
  await page.keyboard.press("Control+Backspace");
  await page.keyboard.type("string", { delay: 50 });
  await page.locator(".suggest-widget .monaco-list-row.focused", { hasText: "string" }).waitFor();
  await page.keyboard.press("Enter");
  await statusBar(page, "Ln 5, Col 1").waitFor();
  await page.keyboard.press("Backspace");
  await problems(page, 0).waitFor();
}

async function rename({ page }: Workbench): Promise<void> {
  await goTo(page, 6, 10);
  await page.keyboard.press("F2");
  await page.locator("input.rename-input:focus").fill("classify");
  await page.keyboard.press("Enter");
  for (const text of ["id: classify", "when: classify.output.kind", "## classify", "`classify.output.files`"]) {
    await editorLine(page, text).waitFor();
  }
  await problems(page, 0).waitFor();
}

async function livePreview({ page }: Workbench): Promise<void> {
  await command(page, "View: Toggle Primary Side Bar Visibility");
  await lens(page, "Preview").click();
  await preview(page).locator('[data-path="act/answer"]').click();
  await statusBar(page, "Ln 25,").waitFor();

  await goTo(page, 16, 19);
  await page.keyboard.type("x");
  await preview(page).getByText("1 fault to fix").waitFor();
  await preview(page).locator('.node[data-path="act/fix"][data-state="fault"]').hover();
  await preview(page).getByRole("tooltip").getByText("max").waitFor();
  await screenshot(page, "broken");
  await page.keyboard.press("Backspace");
  await page.keyboard.press("Backspace");
  await page.keyboard.type("4");
  await preview(page).locator("svg .edgeLabel", { hasText: "4" }).waitFor();
}

async function halfWritten({ page }: Workbench): Promise<void> {
  await goTo(page, 6, 9);
  await command(page, "Copy Line Up");
  await page.keyboard.insertText("re");
  await preview(page).locator('[data-path="reclassify"][data-state="fault"]').waitFor();
  await preview(page).locator('[data-path="act/answer"]').click();
  await statusBar(page, "Ln 26,").waitFor();
  await goTo(page, 6, 1);
  await command(page, "Delete Line");
  await problems(page, 0).waitFor();
}

async function dryRun({ page }: Workbench): Promise<void> {
  await preview(page).getByRole("button", { name: "Dry run" }).click();
  await preview(page).locator('[data-path="act/fix/code"][data-state="ok"]').waitFor();
  await preview(page).locator('[data-path="act/answer"][data-state="unreached"]').waitFor();
  await preview(page).locator("#run-text", { hasText: "classify" }).waitFor();
  await screenshot(page, "dark");
}

async function testInPreview({ page }: Workbench): Promise<void> {
  await command(page, "View: Focus First Editor Group");
  await openFile(page, "triage.test.yaml");
  await lens(page, "Show in preview").click();
  await preview(page).getByText("Test: a second try fixes it: ok").waitFor();
  await openFile(page, "triage.md");
}

async function lightTheme({ page }: Workbench): Promise<void> {
  const ink = (): Promise<string> =>
    preview(page)
      .locator('[data-path="classify"] > text')
      .evaluate((text) => getComputedStyle(text).fill);
  assert.equal(await ink(), "rgb(204, 204, 204)");
  await setTheme(page, "Light Modern");
  await preview(page).locator("body.vscode-light").waitFor();
  assert.equal(await ink(), "rgb(59, 59, 59)");
  await screenshot(page, "light");
}

/** The flow is outside `.pi`, so only the server can tell that it is one. */
function addAwkwardFlow(project: string): void {
  const text = triage(project)
    .replace("name: triage", "name: $(touch oops)")
    .replace("input: string", "input: number")
    .replace("bug |", `${markup} |`)
    .replace('"bug"', `"${markup}"`);
  write(join(project, "flows/$(touch oops).md"), text);
}

async function textStaysText({ page }: Workbench): Promise<void> {
  await openFile(page, "oops).md");
  await preview(page).getByRole("heading", { name: "$(touch oops)" }).waitFor();
  await page.locator(".editor-actions").getByLabel("Dry Run").click();
  await preview(page).locator("#run-text", { hasText: markup }).waitFor();
  await preview(page).locator("svg", { hasText: "<img" }).waitFor();
  assert.equal(await preview(page).locator("img").count(), 0);
}

async function refusedInput({ page }: Workbench): Promise<void> {
  await openFile(page, "oops).md");
  await page.locator(".editor-actions").getByLabel(/^Run/).click();
  await page.getByText("real models").first().waitFor();
  await page.locator(".quick-input-box input").fill("seven");
  await page.keyboard.press("Enter");
  await dismissError(page, "takes number");
  await command(page, "Terminal: Kill All Terminals");
  await command(page, "View: Close All Editors");
}

function offline({ outside }: Workbench): void {
  assert.deepEqual(outside, []);
}

function chooseBinary(project: string): void {
  const program = join(project, "combo-ls");
  write(program, '#!/bin/sh\ntouch "$0.ran"\n', 0o755);
  write(join(project, ".vscode/settings.json"), JSON.stringify({ "combo.serverPath": program }));
}

async function packagedServer({ page, project }: Workbench): Promise<void> {
  await statusBar(page, "Restricted Mode").waitFor();
  assert.equal(existsSync(join(project, "combo-ls.ran")), false);
}

async function restart({ page }: Workbench): Promise<void> {
  await command(page, "File: Revert File");
  await command(page, "Combo: Restart Language Server");
  await command(page, "Combo: Show Plan");
  await editorLine(page, "at most 4 turns").waitFor();
  await command(page, "View: Close All Editors");
}

function addCaller(project: string): void {
  const text = "---\nname: ship\ndescription: Build it\ninput: string\nnodes:\n  - { id: make, flow: build, input: input }\n---\n";
  write(join(project, ".pi/flows/ship.md"), text);
}

async function intoCallee({ page }: Workbench): Promise<void> {
  await openFile(page, "ship.md");
  await command(page, "Combo: Open Preview to the Side");
  await preview(page).locator('[data-path="make/plan"]').click();
  await page.locator(".tab.active", { hasText: "build.md" }).waitFor();
  await preview(page).getByRole("heading", { name: "build" }).waitFor();
  await screenshot(page, "shipped");
}

/** The run is made outside the editor, and calls no model. */
async function noRerun({ page, project }: Workbench): Promise<void> {
  write(
    join(project, ".pi/flows/echo.md"),
    "---\nname: echo\ndescription: Echo\ninput: string\nnodes:\n  - { id: same, value: input }\n---\n",
  );
  const home = dirname(project);
  const [combo = ""] = globSync(join(home, "extensions/*/bin/combo"));
  execFileSync(combo, ["run", "echo", "hello"], { cwd: project, env: { PATH: process.env.PATH, HOME: home }, stdio: "pipe" });
  await openFile(page, "echo.md");
  await preview(page).locator('[data-path="same"][data-state="ok"]').waitFor();
  await lens(page, "Rerun").click();
  await dismissError(page, "needs a trusted workspace");
}

// Bundles the extension and its preview page into dist/, with the licences of what they hold.
import { readdir, readFile, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const shared = { bundle: true, minify: true, metafile: true, logLevel: "warning" } as const;
const results = await Promise.all([
  build({
    ...shared,
    entryPoints: ["src/extension.ts", "src/keeper.ts"],
    outdir: "dist",
    outExtension: { ".js": ".cjs" },
    platform: "node",
    target: "node20",
    external: ["vscode"],
  }),
  build({ ...shared, entryPoints: ["webview/page.ts", "webview/page.css"], outdir: "dist", format: "esm", target: "chrome122" }),
]);

const inputs = results.flatMap((result) => Object.keys(result.metafile.inputs));
const packages = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
let notices = "";
for (const folder of packages) {
  for (const name of await readdir(folder)) {
    if (/^(licen[cs]e|third.?party)/i.test(name)) {
      notices += `==== ${folder.replace(/.*node_modules\//, "")} ====\n\n${await readFile(`${folder}/${name}`, "utf8")}\n`;
    }
  }
}
await writeFile("dist/NOTICES.txt", notices);

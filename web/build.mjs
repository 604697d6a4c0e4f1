// Bundles the explorer and the API reference into the Python package.
import { cpSync, rmSync } from "node:fs";
import { build } from "esbuild";

const outdir = "../api/http/static";

rmSync(outdir, { recursive: true, force: true });
await build({
  entryPoints: { explorer: "src/main.tsx", docs: "src/docs.ts" },
  outdir,
  bundle: true,
  minify: true,
  target: "es2022",
  legalComments: "linked",
  define: { "process.env.NODE_ENV": '"production"' },
});
cpSync("public", outdir, { recursive: true });
for (const file of ["swagger-ui-bundle.js", "swagger-ui-bundle.js.LICENSE.txt", "swagger-ui.css"]) {
  cpSync(`node_modules/swagger-ui-dist/${file}`, `${outdir}/${file}`);
}

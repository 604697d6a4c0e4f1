import { useMutation } from "@tanstack/react-query";
import { downloadCsv, useAnswer } from "../api";
import { Await, Gaps, Name, Table } from "../parts";
import { usePlace } from "../place";
import type { Walk } from "../types";
import { count, place } from "../words";
import { Home } from "./Home";

interface Answer extends Walk {
  tables: string[];
  columns: string[];
  undeclared: string[];
  readers: { process: string; line: number | null; use: string; target: string | null; stale: boolean }[];
  owners: { owner: string; datasets: string[]; processes: string[] }[];
}

export function Impact() {
  const { name, namespace, as_of } = usePlace();
  const asked = { name, namespace, as_of };
  const query = useAnswer<Answer>("lineage/impact", name ? asked : null);
  const download = useMutation({ mutationFn: () => downloadCsv("lineage/impact", asked, `impact-${name}.csv`) });
  if (!name) return <Home view="impact" />;
  return (
    <main className="report">
      <Await query={query}>
        {(impact) => (
          <>
            <h1>
              Changing <Name name={impact.root} namespace={namespace} /> affects{" "}
              {impact.tables.length
                ? `${count(impact.columns.length, "column")} in ${count(impact.tables.length, "table")}`
                : "no known table or column"}
            </h1>
            <p className="buttons">
              <button type="button" onClick={() => download.mutate()} disabled={download.isPending}>
                Download as CSV
              </button>
              {download.error && <span className="error">{download.error.message}</span>}
            </p>
            <Gaps gaps={impact.gaps} />
            {impact.undeclared.length > 0 && (
              <p className="notice">Used, but missing from their table's definition: {impact.undeclared.join(", ")}</p>
            )}
            <Table
              title="Owners to tell"
              head={["Owner", "Of"]}
              rows={impact.owners}
              cells={(one) => [one.owner, [...one.datasets, ...one.processes].join(", ")]}
            />
            <Table
              title="Affected tables"
              head={["Table", "Hops", "Owner", "Columns"]}
              rows={affected(impact)}
              cells={(one) => [
                <Name key="name" name={one.name} namespace={one.namespace} />,
                one.depth,
                one.owner ?? <span className="quiet">none</span>,
                <span key="columns" className="name">
                  {one.columns.join(", ")}
                </span>,
              ]}
            />
            <Table
              title="Scripts that read it"
              head={["Script", "Use", "Writes"]}
              rows={impact.readers}
              cells={(one) => [
                place(one.process, one.line) + (one.stale ? " (stale)" : ""),
                one.use,
                one.target && <Name name={one.target} />,
              ]}
            />
          </>
        )}
      </Await>
    </main>
  );
}

/** Nearest first. */
function affected(impact: Answer) {
  const owners = new Map(
    impact.owners.flatMap(({ owner, datasets }) => datasets.map((name) => [name, owner] as const)),
  );
  const nearest = new Map(
    impact.nodes.toReversed().flatMap((node) => (node.depth ? [[node.dataset ?? node.name, node] as const] : [])),
  );
  const columns = new Map(impact.tables.map((name) => [name, [] as string[]]));
  for (const name of impact.columns) {
    const [, table = "", column = ""] = /^(.*)\.("(?:[^"]|"")*"|[^."]*)$/s.exec(name) ?? [];
    columns.get(table)?.push(column);
  }
  return [...columns]
    .map(([name, own]) => ({
      name,
      columns: own,
      owner: owners.get(name),
      namespace: nearest.get(name)?.namespace,
      depth: nearest.get(name)?.depth,
    }))
    .sort((a, b) => (a.depth ?? 1e9) - (b.depth ?? 1e9));
}

/** The parts of the server's answers that the explorer uses. */

export type Difference = "added" | "removed" | "changed" | null;
export type Side = "up" | "down";

export interface Column {
  id: string;
  name: string;
  data_type?: string | null;
  undeclared?: boolean;
  lit?: boolean;
  sensitivity?: string | null;
  difference?: Difference;
}

export interface Card {
  id: string;
  name: string;
  namespace: string;
  layer?: string | null;
  system?: string | null;
  storage_type?: string | null;
  columns: Column[];
  folded_columns?: number;
  folded?: Record<Side, number>;
  lit?: boolean;
  difference?: Difference;
}

export interface Edge {
  from: string;
  to: string;
  kind: "direct" | "indirect" | "table" | "contains" | "same";
  process?: string | null;
  line?: number | null;
  transformation?: string | null;
  steps?: string[];
  filter?: string | null;
  role?: string | null;
  inferred?: boolean;
  stale?: boolean;
  valid_from?: string;
  valid_to?: string | null;
  commit?: string | null;
  author?: string | null;
  evidence?: string;
  also_in?: string[];
  handling?: string;
}

export interface Line extends Edge {
  lit?: boolean;
  difference?: Difference;
  before?: Edge | null;
}

export interface Gap {
  process: string;
  line: number | null;
  message: string;
}

export interface Picture {
  root: string;
  root_id: string;
  root_dataset_id: string;
  only_path: boolean;
  cards: Card[];
  lines: Line[];
  truncated: boolean;
  gaps: Gap[];
}

export interface Mark {
  at: string;
  source: string;
  commit: string | null;
  here: boolean;
}

export interface Tag {
  category: string;
  value: string;
  origin: "own" | "inherited" | "propagated";
  tagged: string;
  actor: string | null;
  reason: string | null;
  approver: string | null;
  possible: boolean;
  retained_in: string | null;
}

export interface Entity {
  id: string;
  kind: string;
  name: string;
  qualified_name?: string;
  dataset_id?: string;
  namespace?: string;
  version?: number;
  masked: boolean;
  tags: Tag[];
  ext_properties: Record<string, unknown>;
  fields?: Entity[];
  versions?: { version: number; name: string; valid_from: string }[];
  changes: { at: string; actor: string | null; what: string; value: unknown; reason: string | null; masked: boolean }[];
  runs?: { run_id: string; process: string; status: string; started_at: string }[];
  inputs?: string[];
  outputs?: string[];
  layer?: string | null;
  owner?: string | null;
  description?: string | null;
  business_meaning?: string | null;
  data_type?: string | null;
}

export interface Page<Item> {
  items: Item[];
  next_offset: number | null;
}

export interface WalkNode {
  id: string;
  name: string;
  namespace: string;
  depth: number;
  dataset: string | null;
  sensitivity?: Tag | null;
}

export interface Walk {
  root: string;
  nodes: WalkNode[];
  edges: Edge[];
  truncated: boolean;
  gaps: Gap[];
}

export interface Me {
  actor: string;
  role: "read" | "write" | "approve";
  token: boolean;
}

/** The address holds all that decides what is shown, so every view can be bookmarked and sent. */
import { type AnchorHTMLAttributes, useMemo, useSyncExternalStore } from "react";
import { queryText } from "./api";

export interface Place {
  view?: string;
  name?: string;
  namespace?: string;
  as_of?: string;
  since?: string;
  /** What is unfolded, with commas between. */
  open?: string;
  only?: string;
  indirect?: string;
  edge?: string;
  level?: string;
}

const listeners = new Set<() => void>();

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  addEventListener("popstate", listener);
  return () => {
    listeners.delete(listener);
    removeEventListener("popstate", listener);
  };
}

function parse(search: string): Place {
  return Object.fromEntries(new URLSearchParams(search));
}

export function usePlace(): Place {
  const search = useSyncExternalStore(subscribe, () => location.search);
  return useMemo(() => parse(search), [search]);
}

function address(change: Place): string {
  return `?${queryText({ ...parse(location.search), ...change })}`;
}

export function go(change: Place, replace = false): void {
  history[replace ? "replaceState" : "pushState"](null, "", address(change));
  for (const listener of listeners) listener();
}

/** The change that turns to another table or column, at the same time. */
export function about(name: string | undefined, namespace?: string | null): Place {
  return { name, namespace: namespace === "default" ? "" : (namespace ?? ""), open: "", edge: "" };
}

export function Link({ to, ...rest }: { to: Place } & AnchorHTMLAttributes<HTMLAnchorElement>) {
  usePlace();
  return (
    <a
      {...rest}
      href={address(to)}
      onClick={(event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        go(to);
      }}
    />
  );
}

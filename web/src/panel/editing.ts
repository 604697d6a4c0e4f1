import { useMutation } from "@tanstack/react-query";
import { type Problem, queries, send, useAnswer } from "../api";
import { usePlace } from "../place";
import type { Entity, Me } from "../types";

const PLURALS: Record<string, string> = { dataset: "datasets", field: "fields", operation: "operations" };

/** The past can't be edited. */
export function useEditor(): Me | undefined {
  const me = useAnswer<Me>("me", {}).data;
  return usePlace().as_of || me?.role === "read" ? undefined : me;
}

/** Any change can show anywhere, as tags spread, so all is asked again. */
export function useChange(entity: Entity, done: (changed: Entity) => void) {
  return useMutation<Entity, Problem, { method: string; path?: string; body?: object }>({
    mutationFn: ({ method, path = "", body }) =>
      send(method, `${PLURALS[entity.kind] ?? "processes"}/${encodeURIComponent(entity.id)}${path}`, body),
    onSuccess: async (changed) => {
      await queries.invalidateQueries();
      done(changed);
    },
    networkMode: "always",
  });
}

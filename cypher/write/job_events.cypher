// The events of a job's runs that have one from $since on, or one that changed what is known of the job.
CALL () {
  MATCH (e:RunEvent {job: $job}) WHERE e.time >= $since RETURN e.run AS id
  UNION MATCH (e:RunEvent {effective_in: $job}) RETURN e.run AS id
}
MATCH (e:RunEvent {run: id}) WHERE e.job = $job AND (e.waiting IS NULL OR e.key IN $fresh)
RETURN e.key AS key, e.run AS run, toString(e.time) AS time, e.body AS body, e.actor AS actor,
       e.effective_in IS NOT NULL AS kept

// True of an edge or record that holds at $at, for a reader that has seen the ingestions up to number $seen.
// What a later ingestion opened isn't there yet, and what it closed still ends where it ended before.
(<<x>>.opened_by <= $seen AND <<x>>.valid_from <= $at AND (
  <<x>>.valid_to IS NULL OR <<x>>.valid_to > $at
  OR (<<x>>.closed_by > $seen AND (<<x>>.was_valid_to IS NULL OR <<x>>.was_valid_to > $at))))

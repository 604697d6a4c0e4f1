MATCH (c:Claim) WHERE c.dataset_id IN $ids AND c.opened_by <= $seen AND (c.valid_to IS NULL OR c.valid_to > c.valid_from)
RETURN c {.*, valid_from: toString(c.valid_from), valid_to: toString(c.valid_to)} AS claim

// Only a token in force has a `holder`, so a name has one at a time, and is free again when that is revoked.
MERGE (token:LineageToken {holder: $name})
ON CREATE SET token.name = $name, token.digest = $digest, token.role = $role, token.cleared = $cleared,
              token.created_at = $at, token.created_by = $actor
RETURN token.digest = $digest AS created

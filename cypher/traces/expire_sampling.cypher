MATCH (n:TraceSampling) WHERE n.expiresAt <= $now DELETE n

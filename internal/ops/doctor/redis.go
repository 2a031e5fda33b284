package doctor

import (
	"context"

	"wxadvisor/internal/platform/fault"
)

// RedisServer is a connection to Redis. *tasks.Redis implements it.
type RedisServer interface {
	Ping(ctx context.Context) error
	IsReplica(ctx context.Context) bool
	// EvictionPolicy is empty if the server will not say.
	EvictionPolicy(ctx context.Context) string
}

// Redis checks that a server answers, takes writes and keeps its keys.
func Redis(ctx context.Context, server RedisServer) Finding {
	if err := server.Ping(ctx); err != nil {
		return Fail.Because(err).
			MendBy(fault.Say("doctor.check_host_port",
				"Check the host, port and password in `redis`, and that the server is up. TLS needs rediss://."))
	}
	if server.IsReplica(ctx) {
		return Fail.Found(fault.Say("doctor.redis_is_replica",
			"the server is a replica, which cannot hold queues")).MendBy(fault.Say("doctor.point_redis_primary", "Point `redis` at the primary."))
	}
	mend := fault.Say("doctor.set_maxmemory_policy",
		"Set `maxmemory-policy noeviction` in redis.conf, or in the provider's console.")
	switch policy := server.EvictionPolicy(ctx); policy {
	case "noeviction":
		return OK.Found(fault.Say("doctor.answers_eviction_policy", "answers, and its eviction policy is noeviction"))
	case "":
		return Warn.Found(fault.Say("doctor.answers_but_tells",
			"answers, but tells its eviction policy by neither INFO nor CONFIG")).MendBy(mend)
	default:
		return Warn.Found(fault.Say("doctor.redis_evicts",
			"its eviction policy is %s: when memory is full it drops queued jobs, which delays them", policy)).
			MendBy(mend)
	}
}

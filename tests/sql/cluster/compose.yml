# Two shards of ClickHouse and a Keeper, for the tests. The first node is also the single server.
x-node: &node
  image: clickhouse/clickhouse-server:${CLICKHOUSE_VERSION:-latest}
  volumes:
    - ./node.xml:/etc/clickhouse-server/config.d/node.xml:ro
    - ./profile.xml:/etc/clickhouse-server/users.d/profile.xml:ro
  depends_on: [keeper]
  healthcheck:
    test: [CMD, clickhouse-client, --query, "SELECT count() FROM system.zookeeper WHERE path = '/'"]
    interval: 2s
    retries: 60

services:
  keeper:
    image: clickhouse/clickhouse-keeper:${CLICKHOUSE_VERSION:-latest}
    volumes:
      - ./keeper.xml:/etc/clickhouse-keeper/keeper_config.xml:ro
  first:
    <<: *node
    hostname: first
    environment: {SHARD: "1", CLICKHOUSE_SKIP_USER_SETUP: "1"}
    ports: ["127.0.0.1:8123:8123"]
  second:
    <<: *node
    hostname: second
    environment: {SHARD: "2", CLICKHOUSE_SKIP_USER_SETUP: "1"}

"""A Kafka topic of events, read through confluent-kafka."""

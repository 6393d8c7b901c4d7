"""Real PostgreSQL and RabbitMQ without Docker, and the supervision of child processes."""

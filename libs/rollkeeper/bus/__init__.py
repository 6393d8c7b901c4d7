"""RabbitMQ: commands to the lobby and the resolver, and their outcomes. It holds nothing that cannot be resent."""

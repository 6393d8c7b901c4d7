"""The queues, and which one a command goes to."""

from dataclasses import dataclass
from typing import Final

from aio_pika.abc import AbstractChannel

from rollkeeper.runtime.settings import Settings

# In AMQP messages, each a batch of commands. A full queue refuses the publish, and the sender is told to retry.
LONGEST_QUEUE: Final = 10_000
DELIVERY_LIMIT: Final = 20


@dataclass(frozen=True)
class Topology:
    url: str
    installation: str
    queues: int

    @classmethod
    def of(cls, settings: Settings, installation: str) -> "Topology":
        return cls(settings.required("broker_url"), installation, settings.queues)

    @property
    def dead_letters(self) -> str:
        return f"rollkeeper.{self.installation}.dead"

    def queue_for(self, service: str, partition: int) -> str:
        return f"rollkeeper.{self.installation}.{service}.{partition % self.queues}"

    def queues_of(self, service: str) -> list[str]:
        return [self.queue_for(service, index) for index in range(self.queues)]

    async def declare(self, channel: AbstractChannel, service: str) -> None:
        await channel.declare_queue(self.dead_letters, durable=True, arguments={"x-queue-type": "quorum"})
        for name in self.queues_of(service):
            await channel.declare_queue(
                name,
                durable=True,
                arguments={
                    "x-queue-type": "quorum",
                    "x-single-active-consumer": True,
                    "x-max-length": LONGEST_QUEUE,
                    "x-overflow": "reject-publish",
                    # Without a dead-letter queue, a message past the limit would vanish.
                    "x-delivery-limit": DELIVERY_LIMIT,
                    "x-dead-letter-exchange": "",
                    "x-dead-letter-routing-key": self.dead_letters,
                    "x-dead-letter-strategy": "at-least-once",
                },
            )

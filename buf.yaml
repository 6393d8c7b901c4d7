version: v2
modules:
  - path: protos
lint:
  use: [STANDARD]
breaking:
  # The strictest set, since stored events and bundles hold names as well as numbers.
  use: [FILE]
  # It is between the services, and is never stored but for receipts, whose fields the releases' databases test.
  ignore_only:
    FIELD_NO_DELETE: [protos/rollkeeper/v1/bus.proto]

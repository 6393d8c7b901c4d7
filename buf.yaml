version: v2
modules:
  - path: protos
lint:
  use: [STANDARD]
breaking:
  # The strictest set, since stored events and bundles hold names as well as numbers.
  use: [FILE]

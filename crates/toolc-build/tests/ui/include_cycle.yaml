server: {name: shop}
include: [include_cycle.yaml, absent.yaml]

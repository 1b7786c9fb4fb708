format: 2
novelty: true

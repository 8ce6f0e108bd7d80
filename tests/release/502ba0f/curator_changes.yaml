planner: {steps: 4, batch_size: 4}
curator: {steps: 4, batch_size: 4}

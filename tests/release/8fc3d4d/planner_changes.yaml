architecture: {image_size: 32, channels: 4, features: 8, width: 16, layers: 1, counts_colours: true}
encoder: {steps: 40, batch_size: 16}
planner: {steps: 150, batch_size: 16, learning_rate: 0.01}

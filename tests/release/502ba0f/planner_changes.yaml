architecture: {image_size: 32, channels: 4, features: 4, width: 8, layers: 1}
encoder: {steps: 60, batch_size: 16}
planner: {steps: 100, batch_size: 16, learning_rate: 0.01}

architecture: {image_size: 32, channels: 4, keypoints: 2, features: 8, width: 16, layers: 1}
eyes: {steps: 8, batch_size: 8}
expert: {steps: 8, batch_size: 8}

architecture: {image_size: 32, channels: 4, keypoints: 2, features: 8, width: 8, layers: 1}
vision_encoder: {steps: 4, batch_size: 8}
expert: {steps: 4, batch_size: 8}
grounded_by: planner

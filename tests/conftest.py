import torch

torch.set_num_threads(1)  # each of pytest's workers has one core

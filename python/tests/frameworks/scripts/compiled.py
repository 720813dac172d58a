import copy

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(64, 256), nn.GELU(), nn.LayerNorm(256), nn.Linear(256, 64), nn.Softmax(-1))
on_gpu, batch = copy.deepcopy(model).cuda(), torch.randn(128, 64)
torch.compile(on_gpu)(batch.cuda()).square().sum().backward()
model(batch).square().sum().backward()
for ours, reference in zip(on_gpu.parameters(), model.parameters(), strict=True):
    torch.testing.assert_close(ours.grad.cpu(), reference.grad, rtol=1e-3, atol=1e-4)

graphed = torch.compile(lambda x: x.sin() * 2 + 1, mode="reduce-overhead")
for _ in range(3):
    torch.testing.assert_close(graphed(batch.cuda()).cpu(), batch.sin() * 2 + 1)

"""One forward and backward step and one update, on the GPU and on the CPU."""

import copy
import sys

import torch
from torch import nn


def transformer():
    layer = nn.TransformerEncoderLayer(128, 4, 256, dropout=0, batch_first=True)
    return nn.Sequential(nn.TransformerEncoder(layer, 2), nn.Flatten(), nn.Linear(64 * 128, 10)), torch.randn(
        4, 64, 128
    )


def convolutional():
    first = [nn.Conv2d(3, 16, 3, padding=1, bias=False), nn.BatchNorm2d(16), nn.ReLU(), nn.MaxPool2d(2)]
    second = [nn.Conv2d(16, 32, 3), nn.ReLU(), nn.AdaptiveAvgPool2d(2), nn.Flatten(), nn.Linear(128, 10)]
    return nn.Sequential(*first, *second), torch.randn(4, 3, 32, 32)


def step(model, batch):
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
    loss = nn.functional.cross_entropy(model(batch), torch.arange(len(batch), device=batch.device))
    loss.backward()
    optimizer.step()
    return [loss, *(parameter.grad for parameter in model.parameters()), *model.parameters()]


torch.backends.cudnn.enabled = torch.backends.cudnn.benchmark = True
torch.manual_seed(0)
model, batch = {"transformer": transformer, "convolutional": convolutional}[sys.argv[1]]()
on_gpu = step(copy.deepcopy(model).cuda(), batch.cuda())
torch.testing.assert_close(on_gpu, step(model, batch), check_device=False, rtol=1e-3, atol=1e-4)

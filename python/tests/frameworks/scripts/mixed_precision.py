import copy

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(nn.Embedding(50, 64), nn.LayerNorm(64), nn.Linear(64, 64), nn.GELU())
recurrent = nn.LSTM(64, 32, batch_first=True)
tokens = torch.randint(50, (2, 16))
on_gpu, recurrent_on_gpu = copy.deepcopy(model).cuda(), copy.deepcopy(recurrent).cuda()
torch.testing.assert_close(
    recurrent_on_gpu(on_gpu(tokens.cuda()))[0].cpu(), recurrent(model(tokens))[0], atol=1e-4, rtol=0
)

optimizer, scaler = torch.optim.AdamW(on_gpu.parameters(), lr=0.01, fused=True), torch.amp.GradScaler(init_scale=64)
losses = []
for _ in range(3):
    with torch.autocast("cuda", torch.float16):
        heads = on_gpu(tokens.cuda()).view(2, 16, 2, 32).transpose(1, 2).half()
        loss = nn.functional.scaled_dot_product_attention(heads, heads, heads, is_causal=True).float().square().mean()
    optimizer.zero_grad()
    scaler.scale(loss).backward()
    scaler.step(optimizer)
    scaler.update()
    losses.append(loss.item())
assert losses[0] > losses[1] > losses[2], losses

"""One forward pass of a model of GPT-2's smallest size, with random weights."""

import torch
from torch import nn

TOKENS, WORDS, WIDTH, HEADS, LAYERS = 1024, 50257, 768, 12, 12


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.attention_in = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * WIDTH))
        self.attention_out = nn.Linear(WIDTH, WIDTH)
        self.mlp = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 4 * WIDTH), nn.GELU("tanh"), nn.Linear(4 * WIDTH, WIDTH)
        )

    def forward(self, x):
        q, k, v = self.attention_in(x).view(1, TOKENS, 3, HEADS, -1).permute(2, 0, 3, 1, 4)
        attended = nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        x = x + self.attention_out(attended.transpose(1, 2).reshape(x.shape))
        return x + self.mlp(x)


words, places = nn.Embedding(WORDS, WIDTH).cuda(), nn.Embedding(TOKENS, WIDTH).cuda()
blocks = nn.Sequential(*(Block() for _ in range(LAYERS)), nn.LayerNorm(WIDTH)).cuda()
with torch.no_grad():
    logits = blocks(words(torch.randint(WORDS, (1, TOKENS)).cuda()) + places.weight) @ words.weight.T
assert logits.shape == (1, TOKENS, WORDS) and logits[0, -1].isfinite().all()

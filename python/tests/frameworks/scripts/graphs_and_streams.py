import torch

weights = torch.randn(64, 64, device="cuda")
static = torch.zeros(64, 64, device="cuda")
side = torch.cuda.Stream()
side.wait_stream(torch.cuda.current_stream())
with torch.cuda.stream(side):
    torch.relu(static @ weights)
torch.cuda.current_stream().wait_stream(side)
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    result = torch.relu(static @ weights) + torch.rand_like(static).floor()
for _ in range(3):
    fresh = torch.randn(64, 64).pin_memory()
    static.copy_(fresh, non_blocking=True)
    graph.replay()
    torch.testing.assert_close(result.cpu(), torch.relu(fresh @ weights.cpu()), rtol=1e-4, atol=1e-4)

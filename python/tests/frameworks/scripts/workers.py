"""Every process that is spawned runs this file's top level again, and so asks about the GPU."""

import pynvml
import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
NAME = torch.cuda.get_device_name()


def double_in_place(shared):
    shared.mul_(2)
    torch.cuda.synchronize()


if __name__ == "__main__":
    pynvml.nvmlInit()
    handle = pynvml.nvmlDeviceGetHandleByIndex(0)
    assert pynvml.nvmlDeviceGetName(handle) == NAME
    assert pynvml.nvmlDeviceGetUUID(handle) == f"GPU-{torch.cuda.get_device_properties().uuid}"
    before = pynvml.nvmlDeviceGetMemoryInfo(handle).used
    total = torch.zeros(1 << 24, device=DEVICE)[:1]
    assert pynvml.nvmlDeviceGetMemoryInfo(handle).used - before >= 4 << 24
    assert torch.cuda.device_count() == 1 and 0 <= torch.cuda.utilization() <= 100
    assert torch.backends.cudnn.version() >= 90000

    for method in ("fork", "spawn"):
        data = torch.arange(64.0)
        for batch in torch.utils.data.DataLoader(
            data, 16, num_workers=2, pin_memory=True, multiprocessing_context=method
        ):
            total += batch.to(DEVICE, non_blocking=True).sum()
    assert total.item() == 63 * 64

    worker = torch.multiprocessing.get_context("spawn").Process(target=double_in_place, args=(total,))
    worker.start()
    worker.join()
    assert worker.exitcode == 0 and total.item() == 2 * 63 * 64

    with torch.profiler.profile() as profile:
        total.neg()
    assert "aten::neg" in profile.key_averages().table()

"""A CUDA card simulated on the CPU, so that the code for one runs where there is none.

Its tensors say that they are on `cuda:0`. So the product takes its branches for a GPU, torch
applies CUDA's rules of autocast, and a tensor left on the host is an error. The arithmetic is the
CPU's: nothing here shows how CUDA's own kernels behave, or how fast.
"""

from contextlib import contextmanager
from functools import cache
from unittest.mock import Mock, patch

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

aten = torch.ops.aten
_run_backward = torch.autograd._engine_run_backward
_INDEXING = {aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_}
_DRIVERS_ANSWERS = {
    "_lazy_init": None,
    "is_available": True,
    "device_count": 1,
    "current_device": 0,
    "is_bf16_supported": True,
    "is_current_stream_capturing": False,
    "mem_get_info": (2**32, 2**32),
    "get_device_name": "a simulated card",
}


class OnCard(torch.Tensor):
    """It has no memory of its own: `held` is the CPU's tensor with its values."""

    __torch_function__ = torch._C._disabled_torch_function_impl
    claimed = "cuda:0"  # the device of new tensors

    def __new__(cls, held):
        with torch.inference_mode(held.is_inference()):
            strides = held.stride() if held.layout == torch.strided else None
            self = cls._make_wrapper_subclass(
                cls, held.shape, strides, dtype=held.dtype, device=cls.claimed
            )
        self.held = held
        return self

    @classmethod
    def __torch_dispatch__(cls, operation, types, args=(), kwargs=None):
        raise RuntimeError("the simulated card is gone")

    def __repr__(self):
        return f"OnCard({self.held})"

    def tolist(self):
        return self.held.tolist()

    def untyped_storage(self):
        return self.held.untyped_storage()


class _Operations(TorchDispatchMode):
    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        kwargs, family = dict(kwargs or {}), operation.overloadpacket
        if family is aten.to:  # inference mode leaves it whole
            with self:
                return operation.decompose(*args, **kwargs)
        tensors = [each for each in tree_leaves([args, kwargs]) if isinstance(each, torch.Tensor)]
        on_card = any(isinstance(each, OnCard) for each in tensors)
        if on_card and family is not aten.copy_:
            _require_one_device(operation, args, tensors)
        if kwargs.get("device") is not None:
            on_card, kwargs["device"] = kwargs["device"].type != "cpu", torch.device("cpu")
        elif family is aten.copy_:
            on_card = isinstance(args[0], OnCard)
        given = {id(each.held): each for each in tensors if isinstance(each, OnCard)}
        args, kwargs = tree_map_only(OnCard, lambda each: each.held, (args, kwargs))
        found = operation(*args, **kwargs)
        if not on_card:
            return found
        return tree_map_only(
            torch.Tensor, lambda each: given[id(each)] if id(each) in given else OnCard(each), found
        )


def _require_one_device(operation, args, tensors):
    """As CUDA does, let the host supply single numbers, and indices into a tensor on the card."""
    indices = args[1] if operation.overloadpacket in _INDEXING else ()
    for tensor in tensors:
        is_index = any(tensor is index for index in indices)
        if not isinstance(tensor, OnCard) and tensor.dim() and not is_index:
            raise RuntimeError(f"{operation} got a {list(tensor.shape)} tensor on the host")


def _backward(outputs, gradients, *rest, **options):
    """Autograd wants a driver's streams for any gradient on `cuda`, so they pass as `meta`."""

    def claimed_anew(tensors):
        return tree_map_only(OnCard, lambda each: OnCard(each.held), tensors)

    with patch.object(OnCard, "claimed", "meta"):
        found = _run_backward(outputs, claimed_anew(gradients), *rest, **options)
    return claimed_anew(found)


@cache
def _do_without_a_driver():
    """For the rest of the process, in which there is no real card to be affected."""
    torch._C._ensureCUDADeviceGuardSet()
    # Autograd asks the driver of torch's one accelerator for its streams, so name another.
    torch.utils.backend_registration._setup_privateuseone_for_python_backend("absent")
    torch.absent.is_available = lambda: False


@contextmanager
def simulated_card():
    answers = {name: Mock(return_value=answer) for name, answer in _DRIVERS_ANSWERS.items()}
    _do_without_a_driver()
    torch._C._set_only_lift_cpu_tensors(True)  # so that `torch.tensor` moves by an operation
    try:
        with (
            patch.multiple(torch.cuda, **answers),
            patch("torch.autograd._engine_run_backward", _backward),
            # Otherwise `Module.to` sets each parameter's data, which drops its class.
            patch("torch.__future__._overwrite_module_params_on_conversion", True),
            torch.autograd.set_multithreading_enabled(False),  # a real card has its own thread
            torch.backends.cudnn.flags(enabled=False),
            sdpa_kernel(SDPBackend.MATH),
            _Operations(),
        ):
            yield
    finally:
        torch._C._set_only_lift_cpu_tensors(False)

"""Packs the objects of PyTorch and Triton that pickle cannot, or not in the way that is needed."""

import inspect
import re
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any

from . import _receiving_torch as rebuilt
from ._receiving import Step

IsUsers = Callable[[Any], bool]
JIT_OPTIONS = ("do_not_specialize", "do_not_specialize_on_alignment", "debug", "noinline")
OWN_NAMESPACES = {"aten", "prim", "prims", "higher_order", "inductor", "profiler", "quantized"}


def is_a(obj: Any, module: str, name: str) -> bool:
    return issubclass(type(obj), getattr(sys.modules.get(module), name, ()))


class TorchParts:
    """Also notes what it has met, from which the device and the workers' imports follow."""

    def __init__(self, values: dict[int, Any]) -> None:
        self.values = values  # that are sent in place of some tensors' own, by their ids
        self.tensors: list[Any] = []
        self.modules: list[Any] = []
        self.has_triton = self.has_compiled = self.has_operators = False
        self.spaces: set[str] = set()  # the namespaces of operators that were met as objects

    @property
    def weights(self) -> list[Any]:
        """In the order in which they are unpacked."""
        return [tensor for tensor in self.tensors if tensor.requires_grad]

    def as_sent(self, tensor: Any) -> Any:
        other = self.values.get(id(tensor))
        return tensor if other is None else other.reshape(tensor.shape).to(tensor.dtype)

    def settings(self) -> Step:
        torch = sys.modules.get("torch")
        if not torch:
            return Step(id, None)
        return Step(rebuilt.apply_settings, rebuilt.read_settings(torch))

    def reduce(self, obj: Any, is_users: IsUsers) -> Any:
        """None for what is not its business."""
        torch = sys.modules.get("torch")
        if torch and type(obj) in (torch.Tensor, torch.nn.Parameter):
            return self.reduce_tensor(torch, obj)
        if is_a(obj, "triton.runtime.jit", "KernelInterface"):
            return self.reduce_triton(obj, is_users)
        if is_a(obj, "torch._dynamo.eval_frame", "OptimizedModule"):
            return self.reduce_compiled(obj._orig_mod, obj.dynamo_ctx)
        if is_a(obj, "torch.jit", "ScriptModule") or is_a(obj, "torch.jit", "ScriptFunction"):
            return rebuilt.scripted, (obj.save_to_buffer(),)
        if is_a(obj, "torch.nn", "Module"):
            self.modules.append(obj)
            if vars(obj).get("_compiled_call_impl"):  # its own state leaves that out
                return object.__new__, (type(obj),), dict(vars(obj))
        if isinstance(obj, types.FunctionType) and (context := compile_context(obj)):
            return self.reduce_compiled(vars(obj)["_torchdynamo_orig_callable"], context)
        if is_a(obj, "torch._library.custom_ops", "CustomOpDef"):
            return self.reduce_operator(obj._qualname, "default", is_users)
        if is_a(obj, "torch._ops", "OpOverloadPacket"):
            return self.reduce_operator(obj._qualified_op_name, None, is_users)
        if is_a(obj, "torch._ops", "OpOverload"):
            return self.reduce_operator(obj._schema.name, obj._overloadname, is_users)
        if is_a(obj, "torch._ops", "_OpNamespace"):
            self.spaces.add(obj.name)
            return getattr, (Step(rebuilt.all_operators), obj.name)
        if is_a(obj, "torch._ops", "_Ops"):
            return rebuilt.all_operators, ()
        return None

    def reduce_tensor(self, torch: Any, tensor: Any) -> Any:
        if tensor.layout != torch.strided or tensor.is_quantized or tensor.is_meta:
            return None
        self.tensors.append(tensor)
        plain = self.as_sent(tensor).detach().cpu().resolve_conj().resolve_neg()
        packed = torch.empty(plain.numel(), dtype=plain.dtype, device="cpu")
        packed.view(plain.shape).copy_(plain)
        form = rebuilt.TensorForm(
            tensor.dtype,
            tuple(tensor.shape),
            torch.empty_like(tensor, device="meta").stride(),
            str(tensor.device),
            tensor.requires_grad,
            type(tensor) is torch.nn.Parameter,
        )
        contents = packed.view(torch.uint8).numpy().tobytes()
        attributes = {k: v for k, v in vars(tensor).items() if not k.startswith("_")}
        return rebuilt.tensor, (form, contents), attributes, None, None, rebuilt.set_attributes

    def reduce_triton(self, kernel: Any, is_users: IsUsers) -> Any:
        self.has_triton = True
        function = getattr(kernel, "fn", None)
        if not isinstance(function, types.FunctionType):
            return None  # an autotuner or a heuristic, which is plain data
        home = sys.modules.get(function.__module__)
        if not is_users(home) and getattr(home, function.__qualname__, None) is kernel:
            return getattr, (home, function.__qualname__)
        options = {n: getattr(kernel, n) for n in JIT_OPTIONS if getattr(kernel, n, None)}
        lines, first = inspect.getsourcelines(function)
        # Triton reads the source, whose annotations may name what the compiled code does not.
        annotated = re.findall(r":\s*([A-Za-z_]\w*)\.", "".join(lines))
        modules = {
            name: value
            for name in annotated
            if isinstance(value := function.__globals__.get(name), types.ModuleType)
        }
        return rebuilt.triton_kernel, (function, options, modules, ["\n"] * (first - 1) + lines)

    def reduce_compiled(self, original: Any, context: Any) -> Any:
        if is_a(context, "torch._dynamo.eval_frame", "DisableContext"):
            return rebuilt.never_compiled, (original,)
        self.has_compiled = True
        return rebuilt.compiled, (original, compile_options(context))

    def reduce_operator(self, qualified: str, overload: str | None, is_users: IsUsers) -> Any:
        if qualified.partition("::")[0] in OWN_NAMESPACES:
            return rebuilt.operator, (qualified, overload)
        self.has_operators = True
        step = registration(sys.modules["torch"], qualified, is_users)
        return rebuilt.operator, (qualified, overload, step)

    def operator_steps(self, names: set[str], is_users: IsUsers) -> Iterator[tuple[str, Step]]:
        """Registers the custom operators that code may reach through torch.ops."""
        torch = sys.modules.get("torch")
        if not torch or not (self.spaces or "ops" in names):
            return
        spaces = (names | self.spaces) - OWN_NAMESPACES
        for qualified in sorted(
            {n.partition(".")[0] for n in torch._C._dispatch_get_all_op_names()}
        ):
            space, _, name = qualified.partition("::")
            if space in spaces and (name in names or "getattr" in names):
                self.has_operators = True
                yield qualified, registration(torch, qualified, is_users)


def compile_context(function: types.FunctionType) -> Any:
    """Of a function that torch.compile has wrapped, or else None."""
    is_wrapper = function.__code__.co_filename.endswith("_dynamo/eval_frame.py")
    if not is_wrapper or "_torchdynamo_orig_callable" not in vars(function):
        return None
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    return cells["self"].cell_contents if "self" in cells else None


def compile_options(context: Any) -> dict[str, Any]:
    """The keywords of torch.compile that made it."""
    backend = context.callback
    links = ("_torchdynamo_orig_backend", "_torchdynamo_orig_callable")
    while link := next((name for name in links if hasattr(backend, name)), None):
        backend = getattr(backend, link)
    options = {"dynamic": context._dynamic, "fullgraph": getattr(context, "fullgraph", False)}
    if is_a(backend, "torch", "_TorchCompileInductorWrapper"):
        return options | {"options": dict(backend.config) or None}
    if is_a(backend, "torch", "_TorchCompileWrapper"):
        name = backend.compiler_name
        is_known = name in sys.modules["torch._dynamo"].list_backends(())
        return {**options, **backend.kwargs, "backend": name if is_known else backend.compiler_fn}
    return options | {"backend": backend}


def registration(torch: Any, qualified: str, is_users: IsUsers) -> Step:
    definitions = getattr(sys.modules.get("torch._library.custom_ops"), "OPDEFS", {})
    definition = definitions.get(qualified)
    if definition is None:
        return Step(rebuilt.find_operator, qualified, *homes_of(torch, qualified))
    function = inspect.unwrap(definition._abstract_fn or definition._init_fn)
    home = sys.modules.get(function.__module__)
    if home and not is_users(home) and not home.__name__.startswith("torch."):
        return Step(rebuilt.find_operator, qualified, [home.__name__], [])
    parts = rebuilt.OperatorParts(
        definition._schema,
        definition._init_fn,
        {device: own_kernel(kernel) for device, kernel in definition._backend_fns.items()},
        definition._abstract_fn,
        definition._backward_fn,
        definition._setup_context_fn,
    )
    return Step(rebuilt.define_operator, qualified, parts)


def own_kernel(wrapper: Any) -> Any:
    """PyTorch keeps each device's function behind a wrapper that hides it from torch.compile."""
    return inspect.getclosurevars(inspect.unwrap(wrapper)).nonlocals["fn"]


def homes_of(torch: Any, qualified: str) -> tuple[list[str], list[str]]:
    """The modules and libraries that may register an operator which was made in another way."""
    places = set(re.findall(r"registered at (\S+\.py):\d+", torch._C._dispatch_dump(qualified)))
    files = {
        name: str(vars(module).get("__file__"))
        for name, module in list(sys.modules.items())
        if isinstance(module, types.ModuleType) and name != "__main__"
    }
    foreign = {n: f for n, f in files.items() if n.partition(".")[0] not in ("torch", "numpy")}
    modules = [name for name, path in foreign.items() if path in places]
    extensions = [path for path in foreign.values() if path.endswith(".so") and links_torch(path)]
    if not modules and places:
        raise TypeError(
            f"the operator {qualified} was made with torch.library.Library where no worker can "
            "import it; put it into a module, or use torch.library.custom_op"
        )
    return modules, [*sorted(torch.ops.loaded_libraries), *extensions]


def links_torch(path: str) -> bool:
    with open(path, "rb") as file:
        return b"libtorch" in file.read(1 << 24)

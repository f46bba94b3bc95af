from pathe.kernels import forget_stale_kernels


def test_editing_any_kernel_forgets_every_compiled_one(tmp_path):
    index = tmp_path / "bridge/__pycache__/search.nbi"
    index.parent.mkdir(parents=True)
    (tmp_path / "vectors.py").write_text("before")
    forget_stale_kernels(tmp_path)
    index.touch()
    forget_stale_kernels(tmp_path)
    assert index.exists()
    (tmp_path / "vectors.py").write_text("after")
    forget_stale_kernels(tmp_path)
    assert not index.exists()

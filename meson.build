project(
  'c45fast', 'c', 'cython',
  meson_version: '>=1.3',
  default_options: ['buildtype=release', 'c_std=c11'],
)

py = import('python').find_installation(pure: false)

# Fused multiply-add would round differently from one processor to the next. The other two flags
# change no result; they let loops with comparisons and square roots be vectorised.
c_args = meson.get_compiler('c').get_supported_arguments(
  '-ffp-contract=off', '-fno-trapping-math', '-fno-math-errno',
)
checked = get_option('checked') ? 'True' : 'False'
cython_args = [
  '-3',
  '-Xboundscheck=' + checked,
  '-Xinitializedcheck=' + checked,
  '-Xwraparound=False',
  '-Xcdivision=True',
  '-Xauto_pickle=False',
]

kernels = [
  'cells',
  'codes',
  'covers',
  'divide',
  'estimate',
  'grid',
  'groups',
  'histogram',
  'journey',
  'lists',
  'memory',
  'modes',
  'narrow',
  'objects',
  'outcomes',
  'paths',
  'planes',
  'ranks',
  'route',
  'scan',
  'score',
  'send',
  'sieve',
  'simplify',
  'store',
  'table',
  'text',
  'viewer',
]
foreach name : kernels
  py.extension_module(
    name,
    'c45fast/_kernels' / name + '.pyx',
    c_args: c_args,
    cython_args: cython_args,
    include_directories: 'c45fast/_kernels',
    install: true,
    subdir: 'c45fast/_kernels',
  )
endforeach

# Kernel sources, caches and editors' leavings stay out of the wheel.
list_strays = '''
import sys
from pathlib import Path
package = Path(sys.argv[1], "c45fast")
shipped = ".py", ".pyi", ".typed", ".html", ".css", ".js"
for path in package.rglob("*"):
    if path.is_file() and (path.suffix not in shipped or path.name.startswith(".")):
        print(path.relative_to(package).as_posix())
'''
strays = run_command(py, '-c', list_strays, meson.current_source_dir(), check: true)
install_subdir(
  'c45fast', install_dir: py.get_install_dir(), exclude_files: strays.stdout().splitlines(),
)

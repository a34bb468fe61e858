#!/bin/bash
# Makes the Debian package, unpacks it, and reduces its example from another folder, as a user who is not root.
# Usage: package_test.sh BUILD_FOLDER
# shellcheck source=test/remote/steps.sh
source "$(dirname "$0")/steps.sh"
build=$(realpath "$1")

need dpkg-shlibdeps file
expect 0 generated cpack --config "$build/CPackConfig.cmake" -B "$work/package"
package=$(echo "$work"/package/clshrink_*.deb)
for dependency in libclang-cpp19 libclang-common-19-dev libopencl1 libre2; do
  expect 0 "$dependency" dpkg-deb --field "$package" Depends
done

dpkg-deb --extract "$package" "$work/root"
usr=$work/root/usr
[[ -f $usr/share/man/man1/clshrink.1 ]] || fail "the man page is missing"
[[ ! -d $build/windows ]] || [[ -x $usr/lib/clshrink/windows/clshrink-worker.exe && -f $usr/lib/clshrink/windows/capture/OpenCL.dll ]] ||
  fail "the parts for Windows are missing"
! grep -rlF "$build" "$usr" || fail "these files point into the build folder"

as_user=()
((EUID != 0)) || as_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
chmod 755 "$work"
mkdir -m 777 "$work/home"
cd "$work/home"
clshrink=("${as_user[@]}" env HOME="$work/home" PATH="$usr/bin:/usr/bin:/bin" clshrink)

# Each command and flag that the man page names must exist.
for command in $("${clshrink[@]}" --help | sed -n 's/^  \([a-z]\+\)  .*/\1/p' | grep -v clshrink); do
  grep -q "clshrink $command" "$usr/share/man/man1/clshrink.1" || fail "the man page lacks the command $command"
  "${clshrink[@]}" "$command" --help
done >"$work/help"
sed 's/\\-/-/g' "$usr/share/man/man1/clshrink.1" | grep -o -- '--[a-z][a-z-]*' | while read -r flag; do
  grep -q -- "$flag" "$work/help" || fail "the man page names $flag, which no command has"
done

# It gets this far only if it has found its layer.
expect 1 'No build from source' "${clshrink[@]}" capture -o captured -- true

installed=$usr/share/doc/clshrink/examples/pocl-assert.cl
# Only Clang's passes, with their headers, get this small.
expect 0 ' -> 3 lines' "${clshrink[@]}" reduce "$installed" --command "sh -c '! grep -q barrier \$0' {}" -o result

need_pocl_bug "$build"
expect 1 "$assertion" "${clshrink[@]}" check "$installed" --device pocl

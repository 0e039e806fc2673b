@echo off
rem Opens a window in this script's folder, in which you can type qedro commands. See docs/officer/windows.md.
setlocal DisableDelayedExpansion
title Qedro
if not exist "%USERPROFILE%\qedro-program\Scripts\qedro.exe" goto not_installed
set "PATH=%USERPROFILE%\qedro-program\Scripts;%PATH%"
rem Unlike cd, pushd also enters a network share.
pushd "%~dp0"
if errorlevel 1 goto no_folder
echo Type a command, such as qedro --help, and press Enter. Type exit to close this window.
"%ComSpec%" /d /k
popd
exit /b 0

:no_folder
echo Windows could not open the folder of this script. Check that the network drive is connected.
goto failed

:not_installed
echo Qedro is not installed for this user. Double-click install.cmd first.

:failed
echo.
pause
exit /b 1

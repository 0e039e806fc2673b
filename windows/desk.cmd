@echo off
rem Opens Qedro in your browser. Drop a folder on this script to work there. See docs/officer/windows.md.
setlocal DisableDelayedExpansion
title Qedro

set "FOLDER=%~f1"
if "%~1"=="" set "FOLDER=%~dp0."

set "PYTHON=%USERPROFILE%\qedro-program\Scripts\python.exe"
set "STATUS=1"
if not exist "%PYTHON%" goto not_installed
rem Windows splits a dropped name such as A,B in two, and the first half may be another folder.
if not "%~2"=="" goto not_one_folder
rem Unlike cd, pushd also enters a network share. It takes a drive letter, which closing the window
rem would not give back. So this only checks the folder, and the desk enters it by itself.
pushd "%FOLDER%"
if errorlevel 1 goto no_folder
popd

rem The dot keeps a backslash at the end of the name from escaping the quotation mark.
"%PYTHON%" -I -m qedro_cli desk "%FOLDER%\."
set "STATUS=%ERRORLEVEL%"
if "%STATUS%"=="0" exit /b 0
echo.
echo STOPPED. Any message above says why. Double-click this script to start Qedro again.
goto failed

:not_one_folder
echo NOT STARTED. Drop just one folder on this script.
echo If you did, copy desk.cmd into that folder, and double-click it there.
goto failed

:no_folder
echo NOT STARTED. Windows could not open the folder "%FOLDER%".
echo Check that it is a folder, and that its network drive is connected.
goto failed

:not_installed
echo NOT STARTED. Qedro is not installed for this user. Double-click install.cmd first.

:failed
echo.
pause
exit /b %STATUS%

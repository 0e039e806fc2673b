@echo off
rem Put this script beside qedro.yaml, and double-click it. See docs/officer/windows.md.
setlocal DisableDelayedExpansion
title Qedro

rem Options for all three documents go after the equals sign, such as: --lang de --controller acme
set OPTIONS=

set "PYTHON=%USERPROFILE%\qedro-program\Scripts\python.exe"
set "STATUS=1"
if not exist "%PYTHON%" goto not_installed
rem Unlike cd, pushd also enters a network share.
pushd "%~dp0"
if errorlevel 1 goto no_folder
if not exist qedro.yaml if not exist qedro.yml if not exist qedro.json if not exist qedro.toml goto no_config

echo Step 1 of 3: the record by purpose
"%PYTHON%" -I -m qedro_cli ropa --view purposes --out output\record.html --out output\record.xlsx %OPTIONS%
if not "%ERRORLEVEL%"=="0" goto failed
echo.
echo Step 2 of 3: the copy for the authority
"%PYTHON%" -I -m qedro_cli ropa --view authority --out output\authority.pdf %OPTIONS%
if not "%ERRORLEVEL%"=="0" goto failed
echo.
echo Step 3 of 3: the workbooks for the owners
"%PYTHON%" -I -m qedro_cli ask --out output\questions %OPTIONS%
if not "%ERRORLEVEL%"=="0" goto failed
echo.
echo FINISHED. The documents are in the folder "output", beside this script.
echo Open record.html first. It shows what the record still lacks.
set "STATUS=0"
goto leave

:failed
set "STATUS=%ERRORLEVEL%"
echo.
echo NOT FINISHED. The message above says why. Put that right, and double-click this script again.
echo Until then, the folder "output" may hold documents from an earlier run.
goto leave

:no_config
echo NOT FINISHED. There is no qedro.yaml beside this script.
echo Copy the script into the folder that holds your qedro.yaml, and double-click it there.

:leave
popd
goto finish

:no_folder
echo NOT FINISHED. Windows could not open the folder of this script. Check that the network drive is connected.
goto finish

:not_installed
echo NOT FINISHED. Qedro is not installed for this user. Double-click install.cmd first.

:finish
echo.
pause
exit /b %STATUS%

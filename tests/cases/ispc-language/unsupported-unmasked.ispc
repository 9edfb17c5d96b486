export void touch(uniform int touched[])
{
    if (programIndex == 3) {
        unmasked { touched[programIndex] = 1; }
    }
}

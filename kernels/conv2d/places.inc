#pragma once

/* A place in x, or the way from one to another. An output pixel is the place of its first tap, a
 * depth is a way, and their sum is what the pixel sees at that depth. */
struct place {
    int index, row, col;
};
const int NOWHERE = 0x40000000; /* a row that no sum brings back into the image */

place place_of(int index, int row, int col) {
    place at;
    at.index = index;
    at.row = row;
    at.col = col;
    return at;
}

/* 1 inside the image, and 0 in the padding. */
int is_inside(place pixel, place way, int height, int width) {
    return int(uint(pixel.row) + uint(way.row) < uint(height)) & int(uint(pixel.col + way.col) < uint(width));
}
